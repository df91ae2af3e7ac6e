import { Icon } from './Icon.js';
import { toast } from './toast.js';
import { h, useState } from './view.js';

/** A button. While an async `onClick` runs it takes no second click, and a failure is shown. */
export function Button({ icon, kind, label, onClick, children, ...props }) {
  const [busy, setBusy] = useState(false);
  const click = async () => {
    if (busy) {
      return;
    }
    setBusy(true);
    try {
      await onClick?.();
    } catch (error) {
      toast(error.message, 'bad');
    } finally {
      setBusy(false);
    }
  };
  return h(
    'button.button',
    { type: 'button', class: kind, title: label, 'aria-label': label, 'aria-busy': busy, onClick: click, ...props },
    icon && h(Icon, { name: icon }),
    children,
  );
}

export function LinkButton({ icon, kind, href, children }) {
  return h('a.button', { class: kind, href }, icon && h(Icon, { name: icon }), children);
}

/** One of a few `options`, which map values to their labels. */
export function Choice({ label, options, value, onChange }) {
  return h(
    'div.choice',
    { role: 'group', 'aria-label': label },
    Object.entries(options).map(([option, text]) =>
      h('button', { type: 'button', 'aria-pressed': option === value, onClick: () => onChange(option) }, text),
    ),
  );
}

/** `options` are pairs of a value and its label. */
export function Select({ label, options, value, onChange }) {
  return h(
    'select',
    { 'aria-label': label, value, onChange: (event) => onChange(event.target.value) },
    options.map(([option, text]) => h('option', { value: option }, text)),
  );
}

/** The `/` key goes to the page's first search box. */
export function Search({ label, value, onChange }) {
  const onInput = (event) => onChange(event.target.value);
  return h(
    'label.search',
    h(Icon, { name: 'search' }),
    h('input', { type: 'search', placeholder: label, 'aria-label': label, spellcheck: false, value, onInput }),
  );
}

export const matches = (wanted, ...texts) =>
  texts.some((text) => text?.toLowerCase().includes(wanted.trim().toLowerCase()));
