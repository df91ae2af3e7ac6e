import { matches } from '../ui/controls.js';
import { showDialog } from '../ui/dialog.js';
import { Icon } from '../ui/Icon.js';
import { h, useState } from '../ui/view.js';
import { useResource } from './resource.js';
import { go, href } from './router.js';
import { menuOf } from './sections.js';

const MOST_SHOWN = 9;

/** Goes to the page or cube that the user names. */
export async function showPalette(me) {
  const link = await showDialog('Jump to', (close) => h(Palette, { me, close }));
  if (link) {
    go(link);
  }
}

function Palette({ me, close }) {
  const [wanted, setWanted] = useState('');
  const [active, setActive] = useState(0);
  const { data: cubes = [], error } = useResource(me.can('inspect') && '/cubes');
  const targets = [
    ...menuOf(me).map(({ label, icon, route }) => ({ label, icon, link: href([route]) })),
    ...cubes.map(({ name, project }) => ({ label: name, icon: 'cube', note: project, link: href(['cubes', name]) })),
  ]
    .filter((target) => matches(wanted, target.label))
    .slice(0, MOST_SHOWN);

  const onInput = (event) => {
    setWanted(event.target.value);
    setActive(0);
  };
  const onKeyDown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (targets.length && (step || event.key === 'Enter')) {
      event.preventDefault();
      step ? setActive((active + step + targets.length) % targets.length) : close(targets[active].link);
    }
  };
  const option = ({ label, icon, note, link }, index) =>
    h(
      'li',
      { id: `target-${index}`, role: 'option', 'aria-selected': index === active, onClick: () => close(link) },
      h(Icon, { name: icon }),
      label,
      h('span.muted', note),
    );
  return h(
    'div.palette',
    h('input', {
      role: 'combobox',
      placeholder: 'Jump to a cube or page',
      'aria-controls': 'targets',
      'aria-expanded': true,
      'aria-activedescendant': `target-${active}`,
      value: wanted,
      onInput,
      onKeyDown,
    }),
    h('ul', { id: 'targets', role: 'listbox' }, targets.map(option)),
    (error || targets.length === 0) && h('p.muted', error?.message ?? 'Nothing has that name.'),
  );
}
