import { download } from '../app/api.js';
import { Button, Choice } from '../ui/controls.js';
import { bytes, count, duration, plural, utc } from '../ui/format.js';
import { StageBar, totalMillis } from '../ui/Stages.js';
import { Empty, Loading, Notice } from '../ui/states.js';
import { h, useState } from '../ui/view.js';
import { Chart } from './Chart.js';
import { Grid } from './Grid.js';
import { Plan } from './Plan.js';

const VIEWS = { table: 'Table', chart: 'Chart', plan: 'Plan' };

const FAILURES = {
  refused: 'No stored data gives the exact answer',
  invalid_sql: 'The query is not valid',
  limit_exceeded: 'The query is past a limit',
};

/** What the workbench's query came to. */
export function Results({ query, example, onSample }) {
  const [view, setView] = useState('table');
  const { answer, request } = query;
  return h(
    'section.card.results',
    { 'aria-label': 'Result' },
    answer &&
      h(
        'header',
        h(Choice, { label: 'View', options: VIEWS, value: view, onChange: setView }),
        h(Summary, { answer }),
        h(Button, { icon: 'download', onClick: () => saveCsv(request) }, 'CSV'),
      ),
    answer ? h(Answer, { answer, request, view }) : h(NoAnswer, { query, example, onSample }),
  );
}

function Answer({ answer: { result, more }, request, view }) {
  return [
    more &&
      h(
        Notice,
        { tone: 'warn' },
        `These are only the first ${plural(result.rows.length, 'row')}. The CSV has them all.`,
      ),
    result.warnings.map((warning) => h(Notice, { tone: 'warn' }, warning)),
    view === 'table' && h(Grid, { result }),
    view === 'chart' && h(Chart, { result }),
    view === 'plan' && h(Plan, { request }),
  ];
}

function NoAnswer({ query: { running, error, cancelled }, example, onSample }) {
  if (running) {
    return h(Loading);
  }
  if (error) {
    return h(Notice, { tone: 'bad', title: FAILURES[error.code] ?? 'The query failed' }, error.message);
  }
  const action = example && h(Button, { onClick: () => onSample(example) }, `Try ${example.name}`);
  return cancelled
    ? h(Empty, { icon: 'stop', title: 'The query was cancelled' }, 'Run it again when you like.')
    : h(
        Empty,
        { icon: 'terminal', title: 'Ask your cubes', action },
        'Every answer is exact, or says what the cube lacks.',
      );
}

function Summary({ answer: { result, more } }) {
  const { stages_ms: stages, rows_scanned: scanned, source_bytes: read } = result.stats;
  return h(
    'div.row.grows.summary',
    h('strong', `${more ? 'First ' : ''}${plural(result.rows.length, 'row')}`),
    h('span.muted', duration(totalMillis(stages))),
    h(StageBar, { stages }),
    Number(scanned) > 0 && h('span.muted', `${count(scanned)} scanned`),
    Number(read) > 0 && h('span.muted', `${bytes(Number(read))} from the source`),
    h('span.muted', `as of ${utc(result.as_of)}`),
  );
}

/** Runs the query again for all its rows. A file is saved only if they all arrive. */
async function saveCsv(request) {
  const file = await download('/sql/csv', request).catch((cause) => {
    throw new Error(`No file was saved. ${cause.message}`, { cause });
  });
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: 'result.csv' });
  link.click();
  URL.revokeObjectURL(link.href);
}
