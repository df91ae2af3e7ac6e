import { Loaded, Loading } from '../ui/states.js';
import { h, useEffect, useListener, useState } from '../ui/view.js';
import { post } from './api.js';
import { useResource } from './resource.js';
import { setParams, usePlace } from './router.js';
import { Shell } from './Shell.js';
import { SignIn } from './SignIn.js';
import { askOtherTabs, keepToken, token, tokenEvents } from './token.js';

/** Signs the user in, by a link's ticket, another tab or the form, and then shows the console. */
export function App() {
  const place = usePlace();
  const [session, setSession] = useState({ token: token() });
  const { ticket } = place.params;
  useListener(tokenEvents, 'change', ({ detail }) => setSession({ token: token(), problem: detail }));

  useEffect(() => {
    if (ticket) {
      post('/tickets/redeem', { ticket }, { bearer: '' })
        .then(
          (answer) => keepToken(answer.token),
          (error) => setSession({ token: token(), problem: error.message }),
        )
        .finally(() => setParams({ ticket: null }));
    } else if (!token()) {
      askOtherTabs();
    }
  }, [ticket]);

  if (ticket) {
    return h(Loading);
  }
  return session.token ? h(SignedIn, { key: session.token, place }) : h(SignIn, { problem: session.problem });
}

function SignedIn({ place }) {
  const resource = useResource('/me');
  return h(Loaded, { resource }, (me) => h(Shell, { place, me: { ...me, can: (access) => me.may.includes(access) } }));
}
