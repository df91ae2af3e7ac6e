import { h, render } from './view.js';

/** Shows `content(close)` in a modal dialog, and resolves to what `close` was given, or to undefined on Escape. */
export function showDialog(label, content) {
  return new Promise((resolve) => {
    const dialog = document.body.appendChild(document.createElement('dialog'));
    const close = (outcome) => {
      dialog.close();
      render(null, dialog);
      dialog.remove();
      resolve(outcome);
    };
    dialog.ariaLabel = label;
    dialog.setAttribute('closedby', 'any');
    dialog.addEventListener('close', () => close());
    render(content(close), dialog);
    dialog.showModal();
  });
}

/**
 * Asks before an action. Resolves to the values of the inputs in `body`, or to undefined if the user declines.
 * For a dangerous action the focus starts on the way out, so that a stray Enter does no harm.
 */
export function ask({ title, body, action, danger = false }) {
  return showDialog(title, (close) => {
    const onSubmit = (event) => {
      event.preventDefault();
      close(Object.fromEntries(new FormData(event.target)));
    };
    return h(
      'form.question',
      { onSubmit },
      h('h2', title),
      body,
      h(
        'footer',
        h('button.button', { type: 'button', autofocus: danger, onClick: () => close() }, 'Not now'),
        h('button.button', { class: danger ? 'danger' : 'primary', autofocus: !danger }, action),
      ),
    );
  });
}
