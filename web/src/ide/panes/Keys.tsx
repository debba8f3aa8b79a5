import { allCommands, spellKeys } from "../commands";
import { showDialog } from "../widgets/dialogs";

/** The keys that CodeMirror binds, and that are worth knowing. */
const editorKeys = [
  { name: "Complete", keys: "Ctrl+Space" },
  { name: "Find and replace", keys: "Ctrl+F" },
  { name: "Comment or uncomment", keys: "Ctrl+/" },
  { name: "Select the next occurrence too", keys: "Ctrl+D" },
  { name: "Next problem", keys: "F8" },
  { name: "Leave the editor", keys: "Esc, Tab" },
];

export function KeyList({ items }: { items: { name: string; keys?: string }[] }) {
  return (
    <dl class="key-list">
      {items.map(({ name, keys }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <kbd>{name === "Complete" ? keys : spellKeys(keys)}</kbd>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function showKeys(): void {
  void showDialog("Keyboard", "keys", (finish) => (
    <>
      <h2>Keyboard</h2>
      <KeyList items={[...allCommands().filter(({ keys }) => keys), ...editorKeys]} />
      <button type="button" class="button" onClick={() => finish()}>
        Close
      </button>
    </>
  ));
}
