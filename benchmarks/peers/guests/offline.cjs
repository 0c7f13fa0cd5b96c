// With telemetry off, promptfoo still reports that it is off. Answer such requests here, at once,
// so that nothing leaves the machine and no retry adds to its time.
const { fetch } = globalThis;

globalThis.fetch = function offline(resource, options) {
  const isLocal = String(resource.url ?? resource).startsWith("http://127.0.0.1:");
  return isLocal ? fetch(resource, options) : Promise.resolve(Response.json({}));
};
