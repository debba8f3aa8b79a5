import type { FunctionComponent } from "preact";
import { useId, useState } from "preact/hooks";
import { Tiles } from "./FigureView";
import type { Hub } from "./hub";
import { brief, NumberBox, Slider } from "./parts";
import type { ControlKind, ControlPart } from "./scene";
import { clamp } from "./stage";

interface Props {
  hub: Hub;
  control: ControlPart;
}

interface FieldProps {
  id: string;
  control: ControlPart;
  set: (state: { value: number } | { text: string }) => void;
}

export const hasDisplay = (control: ControlPart): boolean =>
  control.kind === "display" || (control.children ?? []).some(hasDisplay);

/** Gives a control its label. What the user has done shows until the program has taken it, and then the program decides. */
const field =
  (Input: FunctionComponent<FieldProps>): FunctionComponent<Props> =>
  ({ hub, control }) => {
    const id = useId();
    const [own, setOwn] = useState<{ stamp: number }>();
    const shown = own && own.stamp > control.stamp ? { ...control, ...own } : control;
    return (
      <div class={`fig-field fig-${control.kind}-field`}>
        <label for={id}>{control.label}</label>
        <Input
          id={id}
          control={shown}
          set={(state) => setOwn({ ...state, stamp: hub.post({ target: control.id, ...state }) })}
        />
      </div>
    );
  };

function SliderInput({ id, control: { label, limits, value }, set }: FieldProps) {
  // The box has the digits that a pixel of the slider can change.
  const digits = 3 + Math.ceil(Math.log10(Math.max(1, Math.abs(value) / (limits[1] - limits[0]) || 1)));
  const move = (to: number) => set({ value: clamp(to, ...limits) });
  return (
    <div class="fig-pair">
      <Slider id={id} label={label} limits={limits} value={value} onSlide={move} />
      <NumberBox label={`${label} value`} text={brief(value, clamp(digits + 1, 4, 15))} onEnter={move} />
    </div>
  );
}

function SpinInput({ id, control: { label, limits, value, step }, set }: FieldProps) {
  // A step that was given in single precision would show its error after a few presses.
  const tidy = (x: number) => (Number.isInteger(x) ? x : Number(x.toPrecision(7)));
  const enter = (to: number) => set({ value: clamp(to, ...limits) });
  const steps = { min: tidy(limits[0]), max: tidy(limits[1]), step: tidy(Math.abs(step)) || 1 };
  return <NumberBox id={id} label={label} text={String(tidy(value))} onEnter={enter} {...steps} />;
}

function TextInput({ id, control, set }: FieldProps) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      id={id}
      type="text"
      maxLength={100_000}
      value={typed ?? control.text}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onBlur={() => setTyped(undefined)}
      onChange={(event) => {
        set({ text: event.currentTarget.value });
        setTyped(undefined);
      }}
    />
  );
}

const CheckInput = ({ id, control, set }: FieldProps) => (
  <input
    id={id}
    type="checkbox"
    checked={control.value !== 0}
    onChange={(event) => set({ value: Number(event.currentTarget.checked) })}
  />
);

const ChoiceInput = ({ id, control, set }: FieldProps) => (
  <select id={id} value={control.value} onChange={(event) => set({ value: event.currentTarget.selectedIndex })}>
    {control.items?.map((item, i) => (
      <option key={i} value={i}>
        {item}
      </option>
    ))}
  </select>
);

const Action = ({ hub, control }: Props) => (
  <button type="button" class="button fig-action" onClick={() => hub.post({ target: control.id })}>
    {control.icon && <img alt="" src={`data:image/png;base64,${control.icon}`} />}
    {control.text}
  </button>
);

/** A row or a column of controls. One with a display in it takes the room that is left. */
export function Layout({ hub, control }: Props) {
  return (
    <div class={`fig-${control.kind}${hasDisplay(control) ? " fig-grows" : ""}`}>
      {control.children?.map((child) => {
        const Control = controls[child.kind];
        return <Control key={child.id} hub={hub} control={child} />;
      })}
    </div>
  );
}

const controls: Record<ControlKind, FunctionComponent<Props>> = {
  heading: ({ control }) => <h3 class="fig-heading">{control.text}</h3>,
  label: ({ control }) => <p class="fig-label">{control.text}</p>,
  button: Action,
  checkbox: field(CheckInput),
  slider: field(SliderInput),
  spinbutton: field(SpinInput),
  combobox: field(ChoiceInput),
  textbox: field(TextInput),
  display: ({ hub, control }) => <Tiles hub={hub} tiles={control.tiles} />,
  horizontallayout: Layout,
  verticallayout: Layout,
};
