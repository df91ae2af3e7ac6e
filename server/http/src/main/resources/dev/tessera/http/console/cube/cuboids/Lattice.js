import { Chips } from '../../ui/blocks.js';
import { bytes, count, most, percent, plural } from '../../ui/format.js';
import { classes, h, useMemo, useRef, useSize, useState } from '../../ui/view.js';

const NODE = { least: 84, greatest: 212, height: 48, gap: 8 };
const LEVEL_PIXELS = 76;
const DAY = '(day)';

const contains = (wide, narrow) => narrow.dimensions.every((name) => wide.dimensions.includes(name));

/** The cuboids by their number of dimensions. A line joins each to the smallest one that it can be derived from. */
export function Lattice({ dimensions, cuboids }) {
  const box = useRef();
  const { width } = useSize(box);
  const [pointed, setPointed] = useState();
  const { nodes, levels } = useMemo(() => layOut(cuboids, width), [cuboids, width]);
  const largest = most(cuboids, (cuboid) => cuboid.bytes);
  const busiest = most(cuboids, (cuboid) => cuboid.queries);
  const related = (node) => !pointed || contains(node, pointed) || contains(pointed, node);

  const edge = (node) => {
    const [top, bottom] = [node.parent.y + NODE.height, node.y];
    const middle = bottom - (LEVEL_PIXELS - NODE.height) / 2;
    const d = `M${node.parent.x} ${top}C${node.parent.x} ${middle} ${node.x} ${middle} ${node.x} ${bottom}`;
    return h('path', { d, class: classes(!(related(node) && related(node.parent)) && 'faded') });
  };
  const tile = (node) =>
    h(
      'div.cuboid',
      {
        class: classes(!related(node) && 'faded'),
        tabIndex: 0,
        'aria-label': `${node.dimensions.join(', ')}: ${figures(node)}`,
        style: {
          left: `${node.x - node.width / 2}px`,
          top: `${node.y}px`,
          width: `${node.width}px`,
          height: `${NODE.height}px`,
          '--use': percent(Math.sqrt(node.queries), Math.sqrt(busiest) * 2),
        },
        onPointerEnter: () => setPointed(node),
        onFocus: () => setPointed(node),
        onPointerLeave: () => setPointed(),
        onBlur: () => setPointed(),
      },
      h('strong.clipped', nameOf(node, dimensions)),
      h(
        'small.clipped',
        node.dimensions.includes(DAY) && 'by day · ',
        bytes(node.bytes),
        node.queries > 0 && ` · ${count(node.queries)}×`,
      ),
      h('i', { style: { width: percent(node.bytes, largest) } }),
    );
  const hidden = cuboids.length - nodes.length;
  return h(
    'div.lattice',
    h(
      'div.canvas',
      { ref: box, style: { height: `${(levels - 1) * LEVEL_PIXELS + NODE.height}px` } },
      h('svg', { 'aria-hidden': true }, nodes.filter((node) => node.parent).map(edge)),
      nodes.map(tile),
    ),
    h(
      'p.row.muted',
      pointed
        ? [h(Chips, { names: pointed.dimensions, none: 'Grand total' }), figures(pointed)]
        : `${plural(cuboids.length, 'cuboid')}.${hidden ? ` The ${count(hidden)} least used are only in the table below.` : ''}`,
    ),
  );
}

const figures = ({ rows, bytes: size, queries }) =>
  `${plural(rows, 'row')}, ${bytes(size)}, read ${plural(queries, 'time')}`;

/** The day is left to the tile's second line, since half of all cuboids have it. */
function nameOf(cuboid, order) {
  if (cuboid.dimensions.length === order.length) {
    return 'Base cuboid';
  }
  return order.filter((name) => name !== DAY && cuboid.dimensions.includes(name)).join(', ') || 'Total';
}

/** Places as many of each level as fit the width, the most used and then the largest. */
function layOut(cuboids, width) {
  const room = Math.floor(width / (NODE.least + NODE.gap));
  const levels = [...Map.groupBy(cuboids, (cuboid) => cuboid.dimensions.length)].sort(([one], [other]) => other - one);
  const nodes = [];
  levels.forEach(([, level], depth) => {
    const kept = level
      .toSorted((one, other) => other.queries - one.queries || other.bytes - one.bytes)
      .slice(0, room)
      .map((cuboid) => ({ ...cuboid, parent: smallestParent(cuboid, nodes) }))
      .sort((one, other) => (one.parent?.x ?? 0) - (other.parent?.x ?? 0));
    const pitch = Math.min(width / kept.length, NODE.greatest + NODE.gap);
    const left = (width - pitch * kept.length) / 2;
    nodes.push(
      ...kept.map((node, at) => ({
        ...node,
        x: left + pitch * (at + 0.5),
        y: depth * LEVEL_PIXELS,
        width: pitch - NODE.gap,
      })),
    );
  });
  return { nodes, levels: levels.length };
}

function smallestParent(cuboid, above) {
  return above
    .filter((node) => contains(node, cuboid))
    .sort((one, other) => one.rows - other.rows || other.y - one.y)[0];
}
