import { Legend } from './blocks.js';
import { duration, percent, sum, words } from './format.js';
import { h } from './view.js';

export const totalMillis = (stages) => sum(Object.values(stages), Number);

/** How a query's time divides between its stages, as one bar. */
export function StageBar({ stages }) {
  const parts = Object.entries(stages).map(([stage, millis]) => ({ stage, millis: Number(millis) }));
  const text = parts.map(({ stage, millis }) => `${stage} ${duration(millis)}`).join(', ');
  return h(
    'span.stages',
    { role: 'img', title: text, 'aria-label': text },
    parts.map(({ stage, millis }) =>
      h('i', { class: `stage-${stage}`, style: { width: percent(millis, totalMillis(stages)) } }),
    ),
  );
}

export function StageLegend({ stages }) {
  return h(Legend, { keys: Object.fromEntries(stages.map((stage) => [`stage-${stage}`, words(stage)])) });
}
