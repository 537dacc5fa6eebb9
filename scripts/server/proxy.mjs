// @ts-check
// Passes requests to the server named by the first argument, adding the token in $TOKEN. Prints its own address.
import http from "node:http";

const { hostname, port } = new URL(process.argv[2]);
const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${process.env.TOKEN}` };
  const onward = http.request({ hostname, port, path: request.url, method: request.method, headers }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
  });
  request.pipe(onward).on("error", () => response.destroy());
});
proxy.listen(0, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  console.log(`http://127.0.0.1:${address.port}`);
});
