// The data that `markup.packed_page` put in the page.

function bytesOf(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** Its lines of JSON, which travel gzipped. */
async function readLines() {
  const packed = new Blob([bytesOf(document.getElementById("data").textContent)]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).trimEnd().split("\n");
}
