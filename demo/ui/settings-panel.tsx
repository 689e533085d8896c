import { change, FILTER_NAMES, FILTERS, NO_FILTERS, settings } from "../model/settings.ts";
import { Choice, NumberField, Slider } from "./controls.tsx";

const FORMATS = { auto: "Auto", jpeg: "JPEG", webp: "WebP", avif: "AVIF", png: "PNG" };
const FITS = { inside: "Fit inside", cover: "Crop to fill" };
const SIDE = { unit: "px", blank: "Any", max: 65535 };

function Output() {
  const { format, quality, palette, maxKilobytes } = settings.value;
  return (
    <section>
      <h2>Compress</h2>
      <Choice label="Format" options={FORMATS} value={format} onChange={(format) => change({ format })} />
      {format === "png" ? (
        <label class="check">
          <input type="checkbox" checked={palette} onChange={() => change({ palette: !palette })} />
          Reduce to 256 colours
        </label>
      ) : (
        <Slider
          label="Quality"
          min={1}
          max={100}
          step={1}
          value={quality}
          onChange={(quality) => change({ quality })}
        />
      )}
      <NumberField
        label="Limit for each file"
        unit="kB"
        blank="None"
        max={1_000_000}
        value={maxKilobytes}
        onChange={(maxKilobytes) => change({ maxKilobytes })}
      />
    </section>
  );
}

function Size() {
  const { width, height, fit } = settings.value;
  return (
    <section>
      <h2>Resize</h2>
      <div class="pair">
        <NumberField label="Width" {...SIDE} value={width} onChange={(width) => change({ width })} />
        <NumberField label="Height" {...SIDE} value={height} onChange={(height) => change({ height })} />
      </div>
      <fieldset disabled={!width || !height}>
        <Choice label="Fit" options={FITS} value={fit} onChange={(fit) => change({ fit })} />
      </fieldset>
    </section>
  );
}

function Filters() {
  const isNeutral = FILTER_NAMES.every((name) => settings.value[name] === NO_FILTERS[name]);
  return (
    <section class="filters">
      <header>
        <h2>Filter</h2>
        <button type="button" class="link" aria-disabled={isNeutral} onClick={() => change(NO_FILTERS)}>
          Reset
        </button>
      </header>
      {FILTER_NAMES.map((name) => (
        <Slider
          key={name}
          label={name[0].toUpperCase() + name.slice(1)}
          {...FILTERS[name]}
          value={settings.value[name]}
          onChange={(amount) => change({ [name]: amount })}
        />
      ))}
    </section>
  );
}

export function SettingsPanel() {
  return (
    <aside class="settings card" aria-label="Settings">
      <Output />
      <Size />
      <Filters />
    </aside>
  );
}
