import { path, post } from '../../app/api.js';
import { Button } from '../../ui/controls.js';
import { ask } from '../../ui/dialog.js';
import { plural, range, sum } from '../../ui/format.js';
import { h, useState } from '../../ui/view.js';
import { StartedJob } from '../StartedJob.js';
import { canRollBack, hasShadowed, isBuilt, rowsOf } from './periods.js';

/** The chosen range, and the jobs that can be started on it. With no range, a build or merge takes the whole cube. */
export function RangeBar({ me, cube, timeline, chosen, selection, onChange, onDone }) {
  const [jobId, setJobId] = useState();
  const timed = timeline.period !== null;
  const whole = !chosen.from && !chosen.to;
  const selected = selection ? timeline.periods.slice(selection.first, selection.last + 1) : [];
  const periods = whole ? timeline.periods : selected;
  const built = periods.filter(isBuilt);
  const reversible = (!timed || (chosen.from && chosen.to)) && built.length > 0 && built.every(canRollBack);

  const start = (kind, question) => async () => {
    const options = await ask(question(range(chosen), periods));
    if (options) {
      const flags = Object.fromEntries(Object.keys(options).map((name) => [name, true]));
      setJobId((await post(path`/cubes/${cube}/${kind}`, { ...chosen, ...flags })).id);
    }
  };
  const input = (name, placeholder) =>
    h('input', {
      'aria-label': name,
      placeholder,
      spellcheck: false,
      value: chosen[name] ?? '',
      onInput: (event) => onChange({ [name]: event.target.value }),
    });
  return [
    h(
      'footer.range.row',
      timed && [input('from', 'The start'), h('span.muted', 'to'), input('to', 'The end')],
      h('span.muted.grows', `${plural(sum(periods, rowsOf), 'row')} in ${whole ? 'the whole cube' : 'this range'}`),
      me.can('build') && [
        h(Button, { icon: 'undo', disabled: !reversible, onClick: start('rollback', rollbackQuestion) }, 'Roll back'),
        h(Button, { icon: 'merge', disabled: periods.length === 0, onClick: start('merge', mergeQuestion) }, 'Merge'),
        timeline.buildable &&
          h(Button, { icon: 'play', kind: 'primary', onClick: start('build', buildQuestion) }, 'Build'),
      ],
    ),
    jobId && h(StartedJob, { key: jobId, id: jobId, onDone }),
  ];
}

const option = (name, text) => h('label.row', h('input', { type: 'checkbox', name }), text);

const buildQuestion = (when, periods) => ({
  title: `Build ${when}?`,
  action: 'Start the build',
  body: [
    h(
      'p',
      'Each period is read from the batch source and replaces what is there. It can be rolled back within the grace period.',
    ),
    periods.some((period) => period.stale) && option('stale', 'Only the stale periods'),
    option('force', 'Publish even if it has far fewer rows than it replaces'),
  ],
});

const mergeQuestion = (when) => ({
  title: `Merge ${when}?`,
  action: 'Start the merge',
  body: h('p', 'Segments are joined into fewer, which changes no answer. Data past the retention is dropped first.'),
});

function rollbackQuestion(when, periods) {
  const emptied = periods.filter((period) => isBuilt(period) && !hasShadowed(period) && period.stream_rows === null);
  return {
    title: `Roll back ${when}?`,
    action: 'Roll back',
    danger: true,
    body: [
      h(
        'p',
        `The last build of ${plural(periods.filter(isBuilt).length, 'period')} is deleted, and what it shadowed answers queries again.`,
      ),
      emptied.length > 0 && h('p.tinted.warn', `That leaves ${plural(emptied.length, 'period')} with no data.`),
    ],
  };
}
