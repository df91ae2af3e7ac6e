import { path } from '../app/api.js';
import { useResource } from '../app/resource.js';
import { Card } from '../ui/blocks.js';
import { matches, Search } from '../ui/controls.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/Table.js';
import { h, useState } from '../ui/view.js';

const COLUMNS = [
  { title: 'Position', cell: (reject) => h('code', { title: reject.position }, reject.position.split('/').at(-1)) },
  { title: 'Reason', wide: true, sort: (reject) => reject.reason, cell: (reject) => h('span.clipped', reject.reason) },
  { title: 'Record', wide: true, cell: (reject) => h('code.clipped.muted', reject.record) },
];

export function RejectsTab({ cube }) {
  const resource = useResource(path`/cubes/${cube}/rejects`, { every: 10_000 });
  const [find, setFind] = useState('');
  const table = (rejects) =>
    h(Table, {
      columns: COLUMNS,
      rows: rejects.filter((reject) => matches(find, ...Object.values(reject))),
      detail: ({ position, reason, record }) => h('div.stack', h('p', `${position}: ${reason}`), h('pre.log', record)),
      empty: rejects.length
        ? h(Empty, { icon: 'search', title: 'No reject matches' }, 'Change the filter to see others.')
        : h(Empty, { icon: 'check', title: 'No rejects' }, 'Every record was read as the cube declares it.'),
    });
  return h(
    Card,
    {
      title: 'Records that could not be read',
      note: 'The latest of the stream, then those of the last build.',
      tools: h(Search, { label: 'Filter rejects', value: find, onChange: setFind }),
    },
    h(Loaded, { resource }, table),
  );
}
