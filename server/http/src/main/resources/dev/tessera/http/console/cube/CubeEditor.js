import { tokenEvents } from '../app/token.js';
import { Card, Facts } from '../ui/blocks.js';
import { Button } from '../ui/controls.js';
import { ask } from '../ui/dialog.js';
import { Editor, lineOf } from '../ui/Editor.js';
import { bytes, count, range } from '../ui/format.js';
import { Empty, Loading, Notice } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { h, useEffect, useState } from '../ui/view.js';
import { askToDestroy } from './CubeActions.js';

const MOST_RANGES = 5;

const CHANGES = {
  created: 'This makes a new cube.',
  changed: 'This changes the cube, and keeps its data.',
  unchanged: 'This is the cube as it is.',
  rebuilt: 'This starts the cube again, which only an admin may do.',
};

/** Edits that are not applied yet, kept while the user looks at other pages. In memory only: they may hold secrets. */
const drafts = new Map();

tokenEvents.addEventListener('change', () => drafts.clear());
addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

/** Edits a cube file. Only a text that has passed its preview can be applied; `send` does both. */
export function CubeEditor({ draftKey, original, title, note, mayRebuild, send, onApplied }) {
  const [text, setText] = useState(drafts.get(draftKey) ?? original);
  const [checked, setChecked] = useState({});
  const check = checked.text === text ? checked : {};
  useEffect(() => {
    text === original ? drafts.delete(draftKey) : drafts.set(draftKey, text);
  }, [text]);

  async function preview() {
    setChecked({ text, running: true });
    const outcome = await send({ text, dry_run: true }).then(
      (plan) => ({ plan }),
      (error) => ({ error }),
    );
    setChecked((latest) => (latest.text === text ? { text, ...outcome } : latest));
  }

  async function apply() {
    const { name, discards } = check.plan;
    const yes = discards.length > 0;
    if (!yes || (await askToDiscard(check.plan))) {
      const applied = await send({ text, yes });
      drafts.delete(draftKey);
      toast(`Applied ${name}.`);
      onApplied(applied);
    }
  }

  async function revert() {
    if (await ask({ title: 'Discard your edits?', action: 'Discard', danger: true })) {
      setText(original);
    }
  }

  const allowed = check.plan && (mayRebuild || check.plan.change !== 'rebuilt');
  const tools = [
    text !== original && h(Button, { kind: 'quiet', icon: 'undo', onClick: revert }, 'Revert'),
    h(Button, { onClick: preview }, 'Preview'),
    h(Button, { kind: 'primary', disabled: !allowed, onClick: apply }, 'Apply'),
  ];
  const editor = { label: 'Cube file', mode: 'yaml', value: text, onChange: setText, onSubmit: preview };
  return h(
    'div.definition',
    h(Card, { title, note }, h(Editor, { ...editor, faultyLine: lineOf(check.error) })),
    h(Card, { title: 'Changes', tools }, h(Preview, check)),
  );
}

function askToDiscard({ name, change, discards }) {
  if (change === 'rebuilt') {
    return askToDestroy(name, `Start ${name} again?`, 'Delete the data and apply');
  }
  const body = h('p', loss(discards));
  return ask({ title: `Discard data of ${name}?`, body, action: 'Discard and apply', danger: true });
}

const loss = (discards) => `This discards ${discards.join('; and ')}.`;

function Preview({ running, error, plan }) {
  if (running) {
    return h(Loading);
  }
  if (error) {
    return h(Notice, { tone: 'bad', title: 'This cannot be applied' }, error.message);
  }
  if (!plan) {
    const hint = ['Preview, or ', h('kbd', 'Ctrl Enter'), ', checks the text and its sources, and changes nothing.'];
    return h(Empty, { icon: 'bulb', title: 'See what it would do' }, hint);
  }
  const discards = plan.discards.length > 0;
  const facts = {
    Cuboids: `${count(plan.cuboids)}${plan.plans_more ? ' or more' : ''}`,
    'Estimated size': plan.estimated_bytes !== null && bytes(plan.estimated_bytes),
    Stream: plan.streaming ? 'Yes' : 'None',
  };
  const stale =
    plan.stale.slice(0, MOST_RANGES).map(range).join(', ') + (plan.stale.length > MOST_RANGES ? ' and more' : '');
  return [
    h(
      Notice,
      { tone: discards ? 'warn' : 'good', title: 'The definition is valid' },
      discards ? `${loss(plan.discards)} ${plan.change === 'rebuilt' ? CHANGES.rebuilt : ''}` : CHANGES[plan.change],
    ),
    h(Facts, { facts }),
    stale &&
      h(
        Notice,
        { tone: 'warn', title: 'Stale until built again' },
        `${stale}. Queries that need a new field there are refused.`,
      ),
  ];
}
