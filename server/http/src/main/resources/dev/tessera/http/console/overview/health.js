import { href } from '../app/router.js';
import { Badge, Meter } from '../ui/blocks.js';
import { h } from '../ui/view.js';

/** By a cube's status or a finding's severity. */
export const TONES = { healthy: 'good', note: 'info', warning: 'warn', critical: 'bad' };

export function stateOf({ enabled, stream }) {
  if (!enabled) {
    return 'disabled';
  }
  return stream?.state === 'running' ? 'streaming' : (stream?.state ?? 'batch');
}

export function Score({ health: { score, status } }) {
  return h(
    'span.row.score',
    { title: status },
    h('strong', score),
    h(Meter, { value: score, of: 100, tone: TONES[status] }),
  );
}

/** What is wrong and what to do about it. A finding with a `cube` links to it. */
export function Findings({ findings }) {
  const entry = ({ cube, severity, message, action }) =>
    h(
      'li',
      h(Badge, { state: severity, tone: TONES[severity] }),
      h(
        'div',
        h('p', cube && [h('a.name', { href: href(['cubes', cube]) }, cube), ' '], message),
        h('p.muted', withCode(action)),
      ),
    );
  return h('ul.findings', findings.map(entry));
}

/** The server puts commands between backticks. */
export const withCode = (text) => text.split('`').map((part, index) => (index % 2 ? h('code', part) : part));
