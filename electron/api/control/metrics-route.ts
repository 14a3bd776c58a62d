import type { IncomingMessage, ServerResponse } from 'node:http';
import { bearerOf } from '../../base/tokens.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { sendJson } from './window-api.ts';

export async function handleScrape(
  telemetry: Telemetry,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const answer = await telemetry.scrape(bearerOf(request.headers.authorization));
  if (answer === 'not-set-up') return sendJson(response, 404, { error: 'No such route.' });
  if (answer === 'wrong-token') {
    response.setHeader('www-authenticate', 'Bearer');
    return sendJson(response, 401, { error: 'Send the token from "gatehouse telemetry prometheus token".' });
  }
  const headers = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };
  response.writeHead(200, headers).end(answer.text);
}
