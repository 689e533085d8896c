// Serves the public bucket "photos", as the function "images". Deploy it with:
//   supabase functions deploy images --no-verify-jwt
// Or run it in plain Deno:
//   SUPABASE_URL=https://PROJECT.supabase.co deno run --allow-net --allow-env index.ts
import { createHandler } from "npm:pixmill/edge";

const source = `${Deno.env.get("SUPABASE_URL")}/storage/v1/object/public/photos`;

// Supabase starts every path with the function's name.
Deno.serve(createHandler({ source, prefix: "/images" }));
