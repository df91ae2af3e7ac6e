import { href } from '../app/router.js';
import { Ago, Badge, Meter } from '../ui/blocks.js';
import { count, duration, words } from '../ui/format.js';
import { Empty } from '../ui/states.js';
import { Table } from '../ui/Table.js';
import { h } from '../ui/view.js';

export const isActive = (job) => job.state === 'queued' || job.state === 'running';

export const jobMillis = (job) => Math.max(0, (Date.parse(job.finished) || Date.now()) - Date.parse(job.created));

const COLUMNS = [
  { title: 'Job', cell: (job) => h('a.name', { href: href(['jobs', job.id]) }, words(job.kind)) },
  { title: 'Cube', sort: (job) => job.cube, cell: (job) => h('a', { href: href(['cubes', job.cube]) }, job.cube) },
  { title: 'State', sort: (job) => job.state, cell: (job) => h(Badge, { state: job.state }) },
  { title: 'Progress', wide: true, cell: (job) => h(Progress, { job }) },
  { title: 'Rows read', numeric: true, sort: (job) => job.rows, cell: (job) => count(job.rows || null) },
  { title: 'Time', numeric: true, sort: jobMillis, cell: (job) => duration(jobMillis(job)) },
  { title: 'Started', numeric: true, sort: (job) => job.created, cell: (job) => h(Ago, { instant: job.created }) },
];

export function JobTable({ jobs, filtered }) {
  const empty = filtered
    ? h(Empty, { icon: 'search', title: 'No job matches' }, 'Change the filter to see others.')
    : h(Empty, { icon: 'jobs', title: 'No jobs yet' }, 'Start a build on the timeline of a cube.');
  return h(Table, { columns: COLUMNS, rows: jobs, id: (job) => job.id, empty });
}

export function Progress({ job }) {
  if (!isActive(job)) {
    return h('span.clipped.muted', { title: job.error ?? job.summary }, job.error ?? job.summary);
  }
  return h(
    'span.row',
    h(Meter, { value: job.done, of: job.total, tone: job.total ? 'live' : 'endless' }),
    job.step ?? 'Waiting its turn',
    job.total > 0 && h('span.muted', `${count(job.done)} of ${count(job.total)}`),
  );
}
