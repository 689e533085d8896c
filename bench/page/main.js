// Makes the one call that `inPage` asks for, and posts the answer.
async function call() {
  const { module, name, keys, args, settle } = await (await fetch("/call")).json();
  const files = {};
  for (const key of keys) files[key] = await (await fetch(`/files/${key}`)).blob();
  const functions = await import(`./${module}.js`);
  await new Promise((resolve) => setTimeout(resolve, settle));
  return functions[name](files, ...args);
}

const answer = await call().then(
  (value) => ({ value }),
  (error) => ({ error: String(error) }),
);
await fetch("/answer", { method: "POST", body: JSON.stringify(answer) });
