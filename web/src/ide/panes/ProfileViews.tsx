import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { ChosenView, type ViewName, viewNames } from "../../profile/ChosenView";
import { Inspector } from "../../profile/Inspector";
import type { Profile } from "../../profile/profile";
import { Tabs } from "../../ui/controls";
import { commands, spellKeys } from "../commands";
import { profile, profiledFile } from "../runner";
import { openFile } from "../tabs";
import { relative } from "../workspace";

const current = signal<ViewName>("Summary");

function choose(name: string): void {
  current.value = name as ViewName;
}

/** Shows the selected line in the editor, and says whether it is in a file of the folder. */
function showInEditor({ selection, files }: Profile, quietly: boolean): boolean {
  const place = selection.peek().place;
  const path = place && !files.get(place.file)?.[0]?.library && relative(profiledFile(place.file));
  if (path) void openFile(path, { line: place.line, quietly });
  return Boolean(path);
}

function Views({ profile }: { profile: Profile }) {
  useLayoutEffect(() => void showInEditor(profile, true), [profile.selection.value]);
  const showSource = () => showInEditor(profile, false) || choose("Source");
  return (
    <div class="app">
      <header>
        <Tabs names={viewNames} current={current.value} onChoose={choose} />
      </header>
      <main aria-label={current.value}>
        <ChosenView name={current.value} profile={profile} showSource={showSource} />
      </main>
      <Inspector profile={profile} showSource={showSource} />
    </div>
  );
}

/** The views of `blazar profile view`. The editor follows their selection. */
export function ProfileViews() {
  if (profile.value) return <Views key={profile.value} profile={profile.value} />;
  return (
    <p class="hint">
      Profile a program ({spellKeys(commands.profile.keys)}) to see here, and beside each line, where its time goes.
    </p>
  );
}
