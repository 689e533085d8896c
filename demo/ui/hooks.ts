import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";

/** An element's size, which is 0 until it has been laid out. */
export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(element.current as HTMLElement);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** A URL for an image that takes time to make. There is none until then, or if it cannot be made. */
export function useImageUrl<Key>(key: Key, make: (key: Key, signal: AbortSignal) => Promise<Blob>): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const stop = new AbortController();
    const show = (image: Blob) => {
      if (stop.signal.aborted) return;
      const made = URL.createObjectURL(image);
      stop.signal.onabort = () => URL.revokeObjectURL(made);
      setUrl(made);
    };
    make(key, stop.signal).then(show, () => setUrl(undefined));
    return () => stop.abort();
  }, [key, make]);
  return url;
}
