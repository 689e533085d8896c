// Native inputs, labelled and dressed alike.
import type { LucideIcon } from "lucide-preact";
import type { TargetedEvent } from "preact";
import { useId, useState } from "preact/hooks";

interface Control<Value> {
  label: string;
  value: Value;
  onChange(value: Value): void;
}

export function IconButton({ icon: Icon, label, onClick }: { icon: LucideIcon; label: string; onClick(): void }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon size={16} />
    </button>
  );
}

export function Choice<Value extends string>(props: Control<Value> & { options: Record<Value, string> }) {
  const { label, value, onChange, options } = props;
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </div>
  );
}

/** Its track is coloured from `neutral` to the thumb. */
export function Slider(props: Control<number> & { min: number; max: number; step: number; neutral?: number }) {
  const { label, value, onChange, min, max, step, neutral = min } = props;
  const id = useId();
  const place = (at: number) => `${(100 * (at - min)) / (max - min)}%`;
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <input
        {...{ id, min, max, step, value }}
        type="range"
        style={{ "--from": place(Math.min(value, neutral)), "--to": place(Math.max(value, neutral)) }}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
      <span aria-hidden="true">{value}</span>
    </div>
  );
}

/** A whole number, or nothing. What is neither is pointed out, and the last good value stays in force. */
export function NumberField(props: Control<number | undefined> & { unit: string; blank: string; max: number }) {
  const { label, value, onChange, unit, blank, max } = props;
  const id = useId();
  const [text, setText] = useState(String(value ?? ""));
  const isGood = (typed: string) => /^\s*\d*\s*$/.test(typed) && (!typed.trim() || (+typed >= 1 && +typed <= max));

  function onInput({ currentTarget: { value: typed } }: TargetedEvent<HTMLInputElement>) {
    setText(typed);
    if (isGood(typed)) onChange(Number(typed) || undefined);
  }

  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div>
        <input
          {...{ id, onInput }}
          type="text"
          inputMode="numeric"
          autocomplete="off"
          value={text}
          placeholder={blank}
          aria-invalid={!isGood(text)}
          aria-describedby={`${id}-unit ${id}-problem`}
        />
        <span id={`${id}-unit`}>{unit}</span>
      </div>
      {!isGood(text) && (
        <p id={`${id}-problem`} role="alert">
          Use a whole number from 1 to {max}.
        </p>
      )}
    </div>
  );
}
