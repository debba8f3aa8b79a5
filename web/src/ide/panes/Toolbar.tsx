import type { Signal } from "@preact/signals";
import { baseName } from "../../ui/format";
import { type Command, commands, isPossible, spellKeys } from "../commands";
import { shown } from "../layout";
import { argumentsOf, busy, device, paused, pinned, precision, program, session, start } from "../runner";
import { tabs } from "../tabs";
import { Icon, type IconName, Tool } from "../widgets/Icon";
import { isProgram, workspace } from "../workspace";

/** A tool for a command. */
export function CommandTool({ command, icon, pressed }: { command: Command; icon: IconName; pressed?: boolean }) {
  const { name, keys, run } = command;
  return (
    <Tool
      icon={icon}
      label={name}
      keys={spellKeys(keys)}
      disabled={!isPossible(command)}
      pressed={pressed}
      onClick={run}
    />
  );
}

function Action({
  name,
  primary,
}: {
  name: "run" | "debug" | "profile" | "stop" | "continue" | "pause";
  primary?: boolean;
}) {
  const command: Command = commands[name];
  return (
    <button
      type="button"
      class={`button action${primary ? " primary" : ""}`}
      title={`${command.name} (${spellKeys(command.keys)})`}
      disabled={!isPossible(command)}
      onClick={command.run}
    >
      <Icon name={name} />
      {command.name}
    </button>
  );
}

interface SettingProps<Value extends string> {
  label: string;
  state: Signal<Value | undefined> | Signal<Value>;
  options: [value: Value, text: string][];
}

function Setting<Value extends string>({ label, state, options }: SettingProps<Value>) {
  return (
    <select
      aria-label={label}
      title={label}
      value={state.value}
      onChange={(event) => {
        state.value = event.currentTarget.value as Value;
      }}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Settings() {
  const programs = [...new Set([...tabs.value.filter(isProgram), pinned.value])].filter(Boolean);
  const follows = pinned.value || !program.value ? "The current file" : baseName(program.value);
  return (
    <>
      <Setting
        label="Program"
        state={pinned}
        options={[["", follows], ...programs.map((path): [string, string] => [path, `Always ${path}`])]}
      />
      <input
        class="arguments"
        aria-label="Arguments"
        title="The arguments of main. Quote one that has blanks."
        placeholder="Arguments"
        spellcheck={false}
        disabled={!program.value}
        value={argumentsOf.value[program.value] ?? ""}
        onInput={(event) => {
          argumentsOf.value = { ...argumentsOf.value, [program.value]: event.currentTarget.value };
        }}
        onKeyDown={(event) => event.key === "Enter" && start("run")}
      />
      <Setting label="Device" state={device} options={workspace.devices.map((name) => [name, `Device: ${name}`])} />
      <Setting
        label="Precision"
        state={precision}
        options={[
          ["single", "Single precision"],
          ["double", "Double precision"],
        ]}
      />
    </>
  );
}

export function Toolbar() {
  return (
    <header class="top-bar">
      <div class="brand">
        <Icon name="program" />
        <h1 class="cut" title={workspace.dir}>
          {baseName(workspace.dir) || workspace.dir}
        </h1>
      </div>
      <div class="actions">
        {busy.value && session.debugging.value ? (
          <>
            <Action name={paused.value ? "continue" : "pause"} primary />
            <CommandTool command={commands.over} icon="over" />
            <CommandTool command={commands.into} icon="into" />
            <CommandTool command={commands.out} icon="out" />
          </>
        ) : (
          <>
            <Action name="run" primary />
            <Action name="debug" />
            <Action name="profile" />
          </>
        )}
      </div>
      <Action name="stop" />
      <span class="divider" />
      <Settings />
      <span class="grow" />
      <CommandTool command={commands.side} icon="side" pressed={shown.side.value} />
      <CommandTool command={commands.bottom} icon="bottom" pressed={shown.bottom.value} />
      <CommandTool command={commands.views} icon="views" pressed={shown.views.value} />
      <CommandTool command={commands.theme} icon="theme" />
      <CommandTool command={commands.keys} icon="keys" />
    </header>
  );
}
