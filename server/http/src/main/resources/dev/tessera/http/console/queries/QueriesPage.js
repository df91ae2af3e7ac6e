import { path, post } from '../app/api.js';
import { useResource } from '../app/resource.js';
import { href, setParams } from '../app/router.js';
import { Ago, Badge, Card, Page } from '../ui/blocks.js';
import { Button, Choice, matches, Search } from '../ui/controls.js';
import { ask } from '../ui/dialog.js';
import { compact, duration } from '../ui/format.js';
import { StageBar, StageLegend } from '../ui/Stages.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/Table.js';
import { h } from '../ui/view.js';
import { QueryDetail } from './QueryDetail.js';

const MOST_LISTED = 200;
const FILTERS = { all: '', slow: '&slow=true', refused: '&status=refused', failed: '&status=failed' };

const STATEMENT = { title: 'Query', wide: true, cell: (query) => h('code.clipped', query.sql.slice(0, 300)) };
const USER = { title: 'User', sort: (query) => query.user, cell: (query) => query.user };
const STARTED = {
  title: 'Started',
  numeric: true,
  sort: (query) => query.started,
  cell: (query) => h(Ago, { instant: query.started }),
};

const rowProps = { id: (query) => query.id, detail: (query) => h(QueryDetail, { query }) };

export function QueriesPage({ parts: [id], params }) {
  if (id) {
    return h(OneQuery, { id });
  }
  return h(
    Page,
    { title: 'Queries', subtitle: 'Where the time went, and which cuboids answered.' },
    h(Running),
    h(History, { params }),
  );
}

function OneQuery({ id }) {
  const resource = useResource(path`/queries/${id}`);
  return h(
    Page,
    { title: 'Query', above: { href: href(['queries']), label: 'Queries' } },
    h(Loaded, { resource }, (query) => h(Card, h('div.padded', h(QueryDetail, { query })))),
  );
}

function Running() {
  const resource = useResource('/queries/running', { every: 2000 });
  const cancel = async (query) => {
    const body = [h('p', `It will fail for ${query.user}.`), h('pre.log', query.sql)];
    if (await ask({ title: 'Cancel this query?', body, action: 'Cancel the query', danger: true })) {
      await post(path`/queries/${query.id}/cancel`).finally(resource.reload);
    }
  };
  const columns = [
    STATEMENT,
    USER,
    STARTED,
    { title: '', cell: (query) => h(Button, { icon: 'stop', onClick: () => cancel(query) }, 'Cancel') },
  ];
  const empty = h('p.padded.muted', 'No query is running.');
  return h(
    Card,
    { title: 'Running now' },
    h(Loaded, { resource }, (rows) => h(Table, { columns, rows, empty, ...rowProps })),
  );
}

function History({ params: { show = 'all', find = '' } }) {
  const resource = useResource(`/queries?limit=${MOST_LISTED}${FILTERS[show] ?? ''}`, { every: 5000 });
  const tools = [
    h(Choice, {
      label: 'Show',
      options: { all: 'All', slow: 'Slow', refused: 'Refused', failed: 'Failed' },
      value: show,
      onChange: (value) => setParams({ show: value }),
    }),
    h(Search, { label: 'Filter queries', value: find, onChange: (value) => setParams({ find: value }) }),
  ];
  const empty = h(Empty, { icon: 'clock', title: 'No such queries' }, 'Queries appear here soon after they end.');
  const table = (queries) => {
    const rows = queries.filter((query) => matches(find, query.sql, query.user, ...query.cubes));
    return h(Table, { columns: historyColumns(), rows, empty, ...rowProps });
  };
  return h(
    Card,
    { title: `Latest ${MOST_LISTED}`, note: h(StageLegend, { stages: ['plan', 'match', 'execute', 'send'] }), tools },
    h(Loaded, { resource }, table),
  );
}

function historyColumns() {
  const outcome = ({ slow, status }) =>
    h(Badge, slow && status === 'succeeded' ? { state: 'slow', tone: 'warn' } : { state: status });
  return [
    STATEMENT,
    USER,
    { title: 'Outcome', sort: (query) => query.status, cell: outcome },
    { title: 'Time', numeric: true, sort: (query) => query.millis, cell: (query) => duration(query.millis) },
    { title: 'Stages', cell: (query) => h(StageBar, { stages: query.stages_ms }) },
    {
      title: 'Scanned',
      numeric: true,
      sort: (query) => query.rows_scanned,
      cell: (query) => compact(query.rows_scanned),
    },
    STARTED,
  ];
}
