import { Page } from '../ui/blocks.js';
import { Button, LinkButton } from '../ui/controls.js';
import { Icon } from '../ui/Icon.js';
import { Empty, Notice } from '../ui/states.js';
import { h, useEffect, useErrorBoundary, useRef } from '../ui/view.js';
import { showPalette } from './Palette.js';
import { href } from './router.js';
import { menuOf, sectionOf } from './sections.js';
import { showShortcuts, useShortcuts } from './shortcuts.js';
import { toggleTheme, useTheme } from './theme.js';
import { signOut } from './token.js';

/** The menu, and the page of the current place. */
export function Shell({ me, place: { parts, params } }) {
  const [route, ...rest] = parts;
  const section = sectionOf(me, route);
  const main = useRef();
  const subject = `${route}/${rest[0]}`;
  useShortcuts(me);
  useEffect(() => {
    if (!main.current.contains(document.activeElement)) {
      main.current.focus();
    }
    main.current.scrollTo(0, 0);
  }, [subject]);

  return h(
    'div.shell',
    h(Sidebar, { me, current: section?.under ?? section?.route }),
    h(
      'main',
      { ref: main, tabIndex: -1 },
      h(Contained, { key: subject }, section ? h(section.page, { me, parts: rest, params }) : h(NoSuchPage)),
    ),
  );
}

function Sidebar({ me, current }) {
  const dark = useTheme() === 'dark';
  const links = menuOf(me).map(({ route, icon, label }) =>
    h(
      'a',
      { href: href([route]), title: label, 'aria-current': route === current && 'page' },
      h(Icon, { name: icon }),
      h('span', label),
    ),
  );
  return h(
    'aside.sidebar',
    h(
      'a.brand',
      { href: href([]), 'aria-label': 'Tessera' },
      h('img', { src: 'logo.svg', alt: '' }),
      h('span', 'Tessera'),
    ),
    h(
      Button,
      { icon: 'search', kind: 'jump', label: 'Jump to a cube or page', onClick: () => showPalette(me) },
      h('span', 'Jump to'),
      h('kbd', 'Ctrl K'),
    ),
    h('nav', { 'aria-label': 'Pages' }, links),
    h(
      'footer',
      h('div.user', h('strong', me.name), h('span.muted', me.project ? `${me.role} in ${me.project}` : 'All projects')),
      h(
        'div.row',
        h(Button, { icon: dark ? 'sun' : 'moon', kind: 'quiet', label: 'Switch theme', onClick: toggleTheme }),
        h(Button, { icon: 'keyboard', kind: 'quiet', label: 'Shortcuts', onClick: () => showShortcuts(me) }),
        h(Button, { icon: 'leave', kind: 'quiet', label: 'Sign out', onClick: signOut }),
      ),
    ),
  );
}

/** Keeps a fault in one page from taking the menu with it. */
function Contained({ children }) {
  const [error, retry] = useErrorBoundary(reportError);
  const action = h(Button, { onClick: retry }, 'Try again');
  return error
    ? h('div.page', h(Notice, { tone: 'bad', title: 'The page has a fault', action }, error.message))
    : children;
}

function NoSuchPage() {
  const action = h(LinkButton, { href: href([]) }, 'Go to the overview');
  return h(
    Page,
    { title: 'Not found' },
    h(Empty, { icon: 'search', title: 'There is no such page', action }, 'The link is wrong, or is for another role.'),
  );
}
