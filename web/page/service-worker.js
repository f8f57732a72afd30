// The server's files if it answers, and otherwise those that offline.js kept.
addEventListener("fetch", event => event.respondWith(fetch(event.request).catch(async () =>
  await caches.match(event.request, {ignoreSearch: true, ignoreVary: true}) ?? Response.error())));
