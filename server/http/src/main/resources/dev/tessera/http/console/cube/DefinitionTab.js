import { path, post } from '../app/api.js';
import { useResource } from '../app/resource.js';
import { Loaded } from '../ui/states.js';
import { h } from '../ui/view.js';
import { CubeEditor } from './CubeEditor.js';

export function DefinitionTab({ me, cube }) {
  const route = path`/cubes/${cube}/definition`;
  const resource = useResource(route);
  return h(Loaded, { resource }, ({ text, path: file, revision }) =>
    h(CubeEditor, {
      key: revision,
      draftKey: `tessera.cube.${revision}`,
      original: text,
      title: file.split('/').at(-1),
      note: `${text.includes('<hidden>') ? 'A <hidden> secret keeps its value. ' : ''}Apply changes the cube, and not the file that it came from.`,
      mayRebuild: me.can('administer'),
      send: (change) => post(route, { ...change, revision }),
      onApplied: resource.reload,
    }),
  );
}
