import { Button } from './controls.js';
import { count } from './format.js';
import { classes, Fragment, h, useState } from './view.js';

const PAGE_ROWS = 25;

/**
 * Rows in pages. A column is `{title, cell(row), sort(row), numeric, wide}`, and can be sorted if it has `sort`.
 * With `detail(row)`, a row opens to show more. `id(row)` tells rows apart while the data refreshes.
 */
export function Table({ columns, rows, id, detail, empty }) {
  const [order, setOrder] = useState({});
  const [wantedPage, setPage] = useState(0);
  if (rows.length === 0) {
    return empty;
  }
  const pages = Math.ceil(rows.length / PAGE_ROWS);
  const page = Math.min(wantedPage, pages - 1);
  const first = page * PAGE_ROWS;
  const shown = sorted(rows, columns, order).slice(first, first + PAGE_ROWS);
  const onSort = ({ title, numeric }) => {
    setOrder({ title, descending: order.title === title ? !order.descending : Boolean(numeric) });
    setPage(0);
  };
  const head = h(
    'tr',
    detail && h('th.opener'),
    columns.map((column) => h(Heading, { column, order, onSort })),
  );
  const body = shown.map((row, index) => h(Row, { key: id?.(row) ?? first + index, columns, row, detail }));
  return h(
    Fragment,
    h('div.scroll', h('table.table', h('thead', head), h('tbody', body))),
    pages > 1 &&
      h(
        'footer.pager',
        h('span.muted', `${count(first + 1)}–${count(first + shown.length)} of ${count(rows.length)}`),
        h(Button, { icon: 'left', label: 'Previous page', disabled: page === 0, onClick: () => setPage(page - 1) }),
        h(Button, {
          icon: 'right',
          label: 'Next page',
          disabled: page === pages - 1,
          onClick: () => setPage(page + 1),
        }),
      ),
  );
}

/** A column of one numeric member, which `text` puts into words. */
export const figureColumn = (title, member, text) => ({
  title,
  numeric: true,
  sort: (row) => row[member],
  cell: (row) => text(row[member]),
});

const alignment = (column) => classes(column.numeric && 'number', column.wide && 'wide');

function Heading({ column, order, onSort }) {
  const direction = order.descending ? 'descending' : 'ascending';
  return h(
    'th',
    { class: alignment(column), 'aria-sort': order.title === column.title ? direction : undefined },
    column.sort ? h('button', { onClick: () => onSort(column) }, column.title) : column.title,
  );
}

function Row({ columns, row, detail }) {
  const [open, setOpen] = useState(false);
  const toggle = () => setOpen(!open);
  const onClick = (event) => detail && !event.target.closest('a, button') && toggle();
  return h(
    Fragment,
    h(
      'tr',
      { class: classes(detail && 'opens', open && 'open'), onClick },
      detail &&
        h(
          'td.opener',
          h(Button, { icon: 'right', kind: 'quiet', label: 'Details', 'aria-expanded': open, onClick: toggle }),
        ),
      columns.map((column) => h('td', { class: alignment(column) }, column.cell(row))),
    ),
    open && h('tr.detail', h('td', { colSpan: columns.length + 1 }, detail(row))),
  );
}

/** Rows without a value come last in both directions. */
function sorted(rows, columns, { title, descending }) {
  const value = columns.find((column) => column.sort && column.title === title)?.sort;
  if (!value) {
    return rows;
  }
  return rows.toSorted((one, other) => {
    const [a, b] = [value(one), value(other)];
    return (a == null) - (b == null) || ((a > b) - (a < b)) * (descending ? -1 : 1);
  });
}
