// Loaded before the command, to go wrong at its Nth write. FAULT is "kill N" or "fill N".
import fs from "node:fs";

const [kind, nth] = process.env.FAULT.split(" ");
let writes = 0;
let isWriting = false;

for (const name of ["writeFileSync", "appendFileSync", "renameSync"]) {
  const real = fs[name];
  fs[name] = (file, data, ...rest) => {
    // appendFileSync calls writeFileSync.
    if (isWriting) return real(file, data, ...rest);
    isWriting = true;
    try {
      if (++writes < Number(nth)) return real(file, data, ...rest);
      if (name !== "renameSync") real(file, data.slice(0, data.length >> 1), ...rest);
      if (kind === "kill") process.kill(process.pid, "SIGKILL");
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
    } finally {
      isWriting = false;
    }
  };
}
