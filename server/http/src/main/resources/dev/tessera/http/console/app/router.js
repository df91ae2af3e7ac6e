import { useListener, useState } from '../ui/view.js';

// A place is `#/part/part?name=value`. The fragment never reaches the server or its logs.

/** A link to a place. Params without a value are left out. */
export function href(parts, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${parts.map(encodeURIComponent).join('/')}${query.size ? `?${query}` : ''}`;
}

export function go(link) {
  location.hash = link;
}

/** Changes some params of this place, without a new entry in the browser's history. */
export function setParams(changes) {
  const { parts, params } = place();
  history.replaceState(null, '', href(parts, { ...params, ...changes }));
  dispatchEvent(new Event('hashchange'));
}

export function place() {
  const [, route, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  // No name that a route holds has characters to escape.
  return { parts: route.split('/').filter(Boolean), params: Object.fromEntries(new URLSearchParams(query)) };
}

export function usePlace() {
  const [current, setCurrent] = useState(place);
  useListener(window, 'hashchange', () => setCurrent(place()));
  return current;
}
