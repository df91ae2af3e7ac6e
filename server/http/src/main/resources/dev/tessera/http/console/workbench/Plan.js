import { Loaded } from '../ui/states.js';
import { h, useEffect, useState } from '../ui/view.js';
import { preview } from './query.js';

/** How the server runs a query: its operators, and the cuboids that it reads. */
export function Plan({ request }) {
  const [state, setState] = useState({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    const sql = /^\s*explain\b/i.test(request.sql) ? request.sql : `EXPLAIN ${request.sql}`;
    preview({ ...request, sql }, stop.signal).then(
      ({ result }) => setState({ data: result.rows.flatMap(([text]) => text.split('\n')) }),
      (error) => stop.signal.aborted || setState({ error }),
    );
    return () => stop.abort();
  }, [request, attempt]);

  const resource = { ...state, reload: () => setAttempt(attempt + 1) };
  return h(Loaded, { resource }, (lines) => h('pre.plan', { tabIndex: 0 }, lines.map(planLine)));
}

function planLine(line) {
  const [, indent, operator, rest] = line.match(/^(\s*)([A-Z][A-Za-z]+\b)?(.*)$/s);
  return h('div', { style: { marginLeft: `${indent.length}ch` } }, h('strong', operator), rest);
}
