import { path } from '../app/api.js';
import { useResource } from '../app/resource.js';
import { Ago, Badge, Card } from '../ui/blocks.js';
import { digits, range } from '../ui/format.js';
import { Empty, Loaded } from '../ui/states.js';
import { Table } from '../ui/Table.js';
import { h } from '../ui/view.js';

const change = new Intl.NumberFormat('en-US', { style: 'percent', signDisplay: 'always', maximumSignificantDigits: 2 });

/** A report's first value is its source rows. */
const rowsOf = (report) => report.values[0];

const sides = (valueOf) => [
  { title: 'Replaced', numeric: true, cell: (row) => digits(valueOf(row).replaced) },
  { title: 'Built', numeric: true, cell: (row) => digits(valueOf(row).built) },
];

const REPORT_COLUMNS = [
  { title: 'Period', sort: (report) => report.from, cell: range },
  {
    title: 'Outcome',
    wide: true,
    sort: (report) => report.outcome,
    cell: ({ outcome, reason }) => h('span.row', h(Badge, { state: outcome }), h('span.clipped.muted', reason)),
  },
  ...sides(rowsOf),
  { title: 'Difference', numeric: true, cell: summary },
  { title: 'When', numeric: true, sort: (report) => report.at, cell: (report) => h(Ago, { instant: report.at }) },
];

const VALUE_COLUMNS = [
  { title: 'Figure', wide: true, cell: (value) => h('code', value.name) },
  ...sides((value) => value),
  { title: 'Difference', numeric: true, cell: difference },
];

export function ReconciliationTab({ cube }) {
  const resource = useResource(path`/cubes/${cube}/reconciliation`, { every: 10_000, exact: true });
  const table = (reports) =>
    h(Table, {
      columns: REPORT_COLUMNS,
      rows: reports.toSorted((one, other) => String(other.from).localeCompare(one.from)),
      id: (report) => `${report.job} ${report.from}`,
      detail: (report) => h(Table, { columns: VALUE_COLUMNS, rows: report.values }),
      empty: h(Empty, { icon: 'check', title: 'Nothing to compare yet' }, 'Each build adds a report for its periods.'),
    });
  return h(
    Card,
    { title: 'Builds beside what they replaced', note: 'Source rows. Open a period for its counts and sums.' },
    h(Loaded, { resource }, table),
  );
}

function summary(report) {
  const rows = rowsOf(report);
  if (rows.replaced === '0') {
    return h('span.muted', 'first data');
  }
  const othersDiffer = rows.replaced === rows.built && report.values.some((value) => value.replaced !== value.built);
  return othersDiffer ? h('span.tinted.warn', 'same rows, other sums') : difference(rows);
}

/** The sides are compared as text, since numbers would hide a difference past their 16th digit. */
function difference({ replaced, built }) {
  if (replaced === built) {
    return h('span.tinted.good', 'equal');
  }
  const ratio = (built - replaced) / Math.abs(replaced);
  return h(
    'span.tinted.warn',
    built !== null && Number.isFinite(ratio) && ratio !== 0 ? change.format(ratio) : 'differs',
  );
}
