import { Notice } from '../ui/states.js';
import { h, useEffect, useRef, useState } from '../ui/view.js';
import { get } from './api.js';
import { keepToken } from './token.js';

export function SignIn({ problem }) {
  const [failure, setFailure] = useState();
  const field = useRef();
  useEffect(() => {
    document.title = 'Sign in · Tessera';
    field.current.focus();
  }, []);

  const onSubmit = (event) => {
    event.preventDefault();
    const bearer = field.current.value.trim();
    get('/me', { bearer }).then(
      () => keepToken(bearer),
      (error) => setFailure(error.message),
    );
  };
  const message = failure ?? problem;
  return h(
    'main.sign-in',
    h(
      'form.card',
      { onSubmit },
      h('img', { src: 'logo.svg', alt: '' }),
      h('h1', 'Sign in to Tessera'),
      message && h(Notice, { tone: 'bad' }, message),
      h(
        'label.field',
        'Token',
        h('input', { ref: field, type: 'password', required: true, pattern: '[ -~]+', autocomplete: 'off' }),
      ),
      h('button.button.primary', 'Sign in'),
      h('p.muted', 'Or run ', h('code', 'tessera console'), ' for a link that signs you in.'),
    ),
  );
}
