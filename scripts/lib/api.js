import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { text } from 'node:stream/consumers';

/**
 * Returns a function that sends requests to a control plane as its administrator.
 * It shares no code with the plugin, so that tests can use it to check the plugin's work.
 */
export function apiOf(plane) {
  const agent = new https.Agent({ keepAlive: true, timeout: 5000, ca: readFileSync(plane.ca) });
  return async (method, path, body, extraHeaders = {}) => {
    const headers = {
      authorization: `Bearer ${plane.tokens.admin}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      ...extraHeaders,
    };
    const request = https.request(plane.server + path, { method, agent, headers });
    const [response] = await once(request.end(typeof body === 'object' ? JSON.stringify(body) : body), 'response');
    const content = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode} ${content}`);
    return content.startsWith('{') ? JSON.parse(content) : content;
  };
}
