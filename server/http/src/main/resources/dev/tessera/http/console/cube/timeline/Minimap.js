import { bound } from '../../ui/format.js';
import { h, useMemo } from '../../ui/view.js';
import { kindOf, runsOf } from './periods.js';

const KINDS = ['batch', 'stream', 'hole'];

/** All periods in one strip, with a frame around those in view. A click or a drag moves the frame. */
export function Minimap({ periods, start, size, selection, onPan }) {
  const strips = useMemo(() => {
    const runs = runsOf(periods, kindOf);
    const outline = ({ first, last }) => `M${first} 3H${last + 1}V7H${first}z`;
    return KINDS.map((kind) =>
      h('path', {
        class: kind,
        d: runs
          .filter((run) => run.key === kind)
          .map(outline)
          .join(''),
      }),
    );
  }, [periods]);

  const pan = ({ buttons, clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons === 1) {
      onPan(Math.round(((clientX - left) / width) * periods.length - size / 2));
    }
  };
  return h(
    'div.minimap',
    h('span.muted', bound(periods[0].from)),
    h(
      'svg',
      {
        viewBox: `0 0 ${periods.length} 10`,
        preserveAspectRatio: 'none',
        'aria-hidden': true,
        onPointerDown: pan,
        onPointerMove: pan,
      },
      selection && h('rect.chosen', { x: selection.first, width: selection.last - selection.first + 1, height: 10 }),
      strips,
      h('rect.frame', { x: start, width: size, height: 10 }),
    ),
    h('span.muted', bound(periods.at(-1).to)),
  );
}
