/** Runs a job on the photo, and takes the outcome to the address in the page's fragment. */
export async function report(job) {
  const outcome = await job(await fetch("/photo.jpg")).catch(({ code, message }) => ({ code, message }));
  location.assign(`${location.hash.slice(1)}?outcome=${encodeURIComponent(JSON.stringify(outcome))}`);
}
