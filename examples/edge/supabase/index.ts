// Serves the public bucket "photos", as the function "images". Outside Supabase, run it with:
//   SUPABASE_URL=https://PROJECT.supabase.co deno run --allow-net --allow-env index.ts
import { createHandler } from "pixmill/edge";

const source = `${Deno.env.get("SUPABASE_URL")}/storage/v1/object/public/photos`;

// Supabase starts every path with the function's name.
Deno.serve(createHandler({ source, prefix: "/images" }));
