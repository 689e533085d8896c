import { ImageOff } from "lucide-preact";
import { type Picture, selected } from "../model/pictures.ts";
import { thumbnailOf } from "../model/thumbnails.ts";
import { useImageUrl } from "./hooks.ts";
import { Saving } from "./saving.tsx";
import { bytes, forVisitors } from "./text.ts";

export const ROW_HEIGHT = 76;

export const rowId = ({ id }: Picture) => `picture-${id}`;

const WORDS = { waiting: "Waiting", working: "Working", cancelled: "Cancelled" };

function Outcome({ picture: { file, status } }: { picture: Picture }) {
  const now = status.value;
  if (now.is === "failed") return <p class="problem">{forVisitors(now.message)}</p>;
  if (now.is !== "done") {
    return (
      <>
        <p>
          {bytes(file.size)} · {WORDS[now.is]}
        </p>
        <p class="pending" />
      </>
    );
  }
  const { palette, tags, file: made } = now.output;
  return (
    <>
      <Saving before={file.size} after={made.size} />
      <p>
        {bytes(file.size)} → <b>{bytes(made.size)}</b>
      </p>
      <p class="traits">
        <span class="palette">
          {palette.map(({ color }) => (
            <i key={color} style={{ background: color }} />
          ))}
        </span>
        {tags.join(", ")}
      </p>
    </>
  );
}

export function PictureRow({ picture, index, total }: { picture: Picture; index: number; total: number }) {
  const thumbnail = useImageUrl(picture.file, thumbnailOf);
  const { is } = picture.status.value;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
    <div
      id={rowId(picture)}
      class={`row ${is}`}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
      role="option"
      aria-selected={selected.value === picture}
      aria-posinset={index + 1}
      aria-setsize={total}
      onClick={() => (selected.value = picture)}
    >
      <div class="thumbnail">
        {thumbnail ? <img src={thumbnail} alt="" /> : is === "failed" && <ImageOff size={20} />}
      </div>
      <p class="name" title={picture.folder + picture.file.name}>
        {picture.file.name}
      </p>
      <Outcome picture={picture} />
    </div>
  );
}
