import { post } from '../app/api.js';
import { useEffect, useRef, useState } from '../ui/view.js';

/** The first rows of a result as `{result, more}`, with every number as its text. */
export const preview = (request, signal) => post('/sql/preview', request, { signal, exact: true });

/**
 * The workbench's latest query, as `{request, running, answer, error, cancelled, run, cancel}`. Running another,
 * or leaving the page, drops the connection, which makes the server stop the query.
 */
export function useQuery() {
  const [state, setState] = useState({});
  const current = useRef();
  const abort = () => current.current?.abort();
  useEffect(() => abort, []);

  function run(request) {
    abort();
    current.current = new AbortController();
    const { signal } = current.current;
    const end = (outcome) => signal.aborted || setState({ request, ...outcome });
    setState({ request, running: true });
    preview(request, signal).then(
      (answer) => end({ answer }),
      (error) => end({ error }),
    );
  }

  function cancel() {
    abort();
    setState({ cancelled: true });
  }

  return { ...state, run, cancel };
}
