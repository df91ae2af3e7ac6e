import { path } from '../app/api.js';
import { useResource } from '../app/resource.js';
import { href } from '../app/router.js';
import { isActive, Progress } from '../jobs/JobTable.js';
import { Badge } from '../ui/blocks.js';
import { words } from '../ui/format.js';
import { Loaded } from '../ui/states.js';
import { h, useEffect, useState } from '../ui/view.js';

/** Follows a job where the user started it. */
export function StartedJob({ id, onDone }) {
  const [ended, setEnded] = useState(false);
  const resource = useResource(path`/jobs/${id}`, { every: ended ? 0 : 700 });
  const done = resource.data !== undefined && !isActive(resource.data);
  useEffect(() => {
    if (done) {
      setEnded(true);
      onDone();
    }
  }, [done]);

  const line = (job) => [
    h(Badge, { state: job.state }),
    h('strong', words(job.kind)),
    h('span.grows', isActive(job) ? h(Progress, { job }) : (job.error ?? job.summary)),
    h('a', { href: href(['jobs', id]) }, 'Steps and log'),
  ];
  return h('div.started-job.row', { role: 'status' }, h(Loaded, { resource }, line));
}
