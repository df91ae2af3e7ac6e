import { Select } from '../ui/controls.js';
import { count, digits, most, percent } from '../ui/format.js';
import { Empty } from '../ui/states.js';
import { h, useState } from '../ui/view.js';
import { Lines } from './Lines.js';
import { isNumeric, isTemporal } from './sql.js';

const MOST_BARS = 100;

/** One numeric column of a result: as lines if there is a time to draw it over, and as bars otherwise. */
export function Chart({ result }) {
  const columns = result.columns.map((column, index) => ({ ...column, index }));
  // A first column of numbers, such as a year or a status, is what the others are grouped by.
  const values = columns.filter((column) => isNumeric(column) && (column.index > 0 || columns.length === 1));
  const labels = columns.filter((column) => !values.includes(column));
  const [chosen, setChosen] = useState();
  const value = values.find((column) => String(column.index) === chosen) ?? values[0];
  if (!value || result.rows.length === 0) {
    return h(
      Empty,
      { icon: 'chart', title: 'Nothing to draw' },
      'A chart needs rows, with a number after their labels.',
    );
  }
  const time = labels.find(isTemporal);
  const splits = labels.filter((column) => column !== time);
  const labelOf = (row) => splits.map((column) => row[column.index] ?? 'NULL').join(' · ') || value.name;
  const options = values.map((column) => [String(column.index), column.name]);
  return h(
    'div.chart',
    h(
      'div.row',
      h(Select, { label: 'Value', options, value: String(value.index), onChange: setChosen }),
      labels.length > 0 && h('span.muted', `by ${labels.map((column) => column.name).join(', ')}`),
    ),
    time
      ? h(Lines, { rows: result.rows, time: time.index, value: value.index, labelOf })
      : h(Bars, { rows: result.rows, value: value.index, labelOf }),
  );
}

function Bars({ rows, value, labelOf }) {
  const shown = rows.slice(0, MOST_BARS);
  const amount = (row) => (Number.isFinite(Number(row[value])) ? Number(row[value]) : 0);
  const below = most(shown, (row) => -amount(row));
  const span = below + most(shown, amount);
  const bar = (row) => {
    const style = {
      left: percent(below + Math.min(amount(row), 0), span),
      width: percent(Math.abs(amount(row)), span),
    };
    return [h('span.clipped', labelOf(row)), h('span.track', h('i', { style })), h('span.number', digits(row[value]))];
  };
  return [
    rows.length > MOST_BARS && h('p.muted', `The first ${MOST_BARS} of ${count(rows.length)} rows are drawn.`),
    h('div.bars', shown.map(bar)),
  ];
}
