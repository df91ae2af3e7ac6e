import { useResource } from '../app/resource.js';
import { path } from '../app/api.js';
import { href, setParams } from '../app/router.js';
import { Page } from '../ui/blocks.js';
import { Button, Select } from '../ui/controls.js';
import { Editor, lineOf } from '../ui/Editor.js';
import { Loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { h, useEffect, useMemo, useRef, useState } from '../ui/view.js';
import { completer } from './completion.js';
import { useQuery } from './query.js';
import { Results } from './Results.js';
import { SchemaBrowser } from './SchemaBrowser.js';
import { starterQuery } from './sql.js';

const DRAFT = 'tessera.sql';

/** A link's `q` or `cube` fills the editor, and never runs by itself. */
export function Workbench({ me, params }) {
  const project = params.project ?? me.project ?? 'default';
  const schema = useResource(path`/schema?project=${project}`);
  const [sql, setSql] = useState(sessionStorage.getItem(DRAFT) ?? '');
  const query = useQuery();
  const editor = useRef();
  const complete = useMemo(() => completer(schema.data ?? []), [schema.data]);

  useEffect(() => editor.current.focus(), []);
  useEffect(() => sessionStorage.setItem(DRAFT, sql), [sql]);
  useEffect(() => {
    const table = schema.data?.find(({ name }) => name === params.cube);
    if (params.q || table) {
      setSql(params.q ?? starterQuery(table));
      setParams({ q: null, cube: null });
    }
  }, [params.q, params.cube, schema.data]);

  const runText = (text) => text.trim() && query.run({ sql: text, project });
  const run = () => runText(editor.current.getSelection() || editor.current.getValue());
  const insert = (text) => {
    editor.current.replaceSelection(text);
    editor.current.focus();
  };
  const sample = (table) => {
    setSql(starterQuery(table));
    runText(starterQuery(table));
  };
  return h(
    Page,
    { title: 'SQL', actions: me.projects.length > 1 && h(ProjectChoice, { me, project }) },
    h(
      'div.workbench',
      h(
        'aside.card.schema',
        { 'aria-label': 'Tables' },
        h(Loaded, { resource: schema }, (tables) => h(SchemaBrowser, { tables, onInsert: insert, onSample: sample })),
      ),
      h(
        'section.card.statement',
        h(Editor, {
          label: 'SQL',
          mode: 'text/x-pgsql',
          placeholder: 'SELECT …',
          value: sql,
          onChange: setSql,
          onSubmit: run,
          complete,
          faultyLine: query.request?.sql === sql && lineOf(query.error),
          handle: editor,
        }),
        h(Toolbar, { sql, project, query, onRun: run }),
      ),
      h(Results, { query, example: schema.data?.find((table) => table.cube), onSample: sample }),
    ),
  );
}

function ProjectChoice({ me, project }) {
  const options = me.projects.map((name) => [name, name]);
  const onChange = (value) => setParams({ project: value });
  return h('label.row.muted', 'Project', h(Select, { label: 'Project', options, value: project, onChange }));
}

function Toolbar({ sql, project, query, onRun }) {
  const disabled = !sql.trim();
  const copyLink = async () => {
    await navigator.clipboard.writeText(new URL(href(['sql'], { project, q: sql }), location.href));
    toast('A link to this query is on the clipboard.');
  };
  return h(
    'footer.row',
    query.running
      ? h(Button, { icon: 'stop', onClick: query.cancel }, 'Cancel')
      : h(Button, { icon: 'play', kind: 'primary', disabled, onClick: onRun }, 'Run'),
    h('span.muted.grows', h('kbd', 'Ctrl Enter'), ' runs the selection, or all'),
    navigator.clipboard && h(Button, { icon: 'link', kind: 'quiet', disabled, onClick: copyLink }, 'Copy link'),
  );
}
