console.error("The site is not rendered from this folder. Run: python make.py site");
Deno.exit(1);
