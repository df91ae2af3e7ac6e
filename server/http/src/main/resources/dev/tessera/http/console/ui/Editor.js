import { h, useEffect, useLatest, useLayoutEffect, useRef, useSize } from './view.js';

const { CodeMirror } = globalThis;

/**
 * A code editor. Tab leaves it, as it does any field.
 *
 * - `onSubmit` runs on Ctrl+Enter.
 * - `complete(editor)` gives the completions at the cursor, as CodeMirror's show-hint takes them.
 * - `faultyLine` counts from 1.
 * - `handle` is a ref that receives the CodeMirror instance.
 */
export function Editor({ label, mode, placeholder, value, onChange, onSubmit, complete, faultyLine, handle }) {
  const host = useRef();
  const editor = useRef();
  const latest = useLatest({ onChange, onSubmit, complete });
  const { width, height } = useSize(host);

  useLayoutEffect(() => {
    const submit = () => latest.current.onSubmit();
    const suggest = () => complete && code.showHint({ hint: latest.current.complete, completeSingle: false });
    const code = CodeMirror(host.current, {
      value,
      mode,
      placeholder,
      screenReaderLabel: label,
      lineNumbers: true,
      lineWrapping: true,
      matchBrackets: true,
      extraKeys: { 'Ctrl-Enter': submit, 'Cmd-Enter': submit, 'Ctrl-Space': suggest, Tab: false, 'Shift-Tab': false },
    });
    code.on('changes', () => latest.current.onChange(code.getValue()));
    code.on('inputRead', (_, { origin, text }) => {
      if (origin === '+input' && /[\w.]$/.test(text[0]) && !code.state.completionActive) {
        suggest();
      }
    });
    editor.current = code;
    if (handle) {
      handle.current = code;
    }
    return () => code.closeHint();
  }, []);

  useLayoutEffect(() => {
    if (editor.current.getValue() !== value) {
      editor.current.setValue(value);
    }
  }, [value]);

  useEffect(() => editor.current.refresh(), [width, height]);

  useEffect(() => {
    const line = faultyLine && editor.current.addLineClass(faultyLine - 1, 'background', 'faulty-line');
    return () => line && editor.current.removeLineClass(line, 'background', 'faulty-line');
  }, [faultyLine]);

  return h('div.editor', { ref: host });
}

/** The line that a message from the server points to. */
export const lineOf = (error) => Number(error?.message.match(/\bline (\d+)/)?.[1]) || undefined;
