import { useListener, useState } from '../ui/view.js';

const KEY = 'tessera.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

const theme = () => localStorage.getItem(KEY) ?? (systemIsDark.matches ? 'dark' : 'light');

function applyTheme() {
  document.documentElement.style.colorScheme = theme();
  dispatchEvent(new Event('themechange'));
}

export function toggleTheme() {
  localStorage.setItem(KEY, theme() === 'dark' ? 'light' : 'dark');
  applyTheme();
}

/** `light` or `dark`: the system's, until the user picks one. */
export function useTheme() {
  const [current, setCurrent] = useState(theme);
  useListener(window, 'themechange', () => setCurrent(theme()));
  return current;
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();
