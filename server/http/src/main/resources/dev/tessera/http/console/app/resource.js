import { useEffect, useState } from '../ui/view.js';
import { get } from './api.js';

/**
 * What a GET of `route` answers, as `{data, error, reload}`; nothing is asked without a route. With `every`, it is
 * asked again that many milliseconds after each answer, while the tab can be seen.
 */
export function useResource(route, { every, exact } = {}) {
  const [state, setState] = useState({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let timer;
    const whenSeen = () =>
      document.hidden ? document.addEventListener('visibilitychange', load, { once: true, signal }) : load();
    async function load() {
      const outcome = await get(route, { signal, exact }).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (!signal.aborted) {
        setState((old) => ({ route, data: old.route === route ? old.data : undefined, ...outcome }));
        timer = every && setTimeout(whenSeen, every);
      }
    }
    if (route) {
      load();
    }
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [route, every, reloads]);

  return { ...(state.route === route && state), reload: () => setReloads((done) => done + 1) };
}
