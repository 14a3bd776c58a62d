import { parse } from 'parse5';
import type { HtmlDocument, Parsers } from '#shared/guest-api.ts';
import { withoutBom } from '../arguments.ts';
import { Element, PARSING } from '../html-element.ts';
import type { Bridge } from '../wire.ts';

export function create(bridge: Bridge): Pick<Parsers, 'html'> {
  const resolve = (url: string, base: string | undefined) =>
    bridge.serve('parseUrl', '', url, base ?? null)?.href;

  function html(text: string, baseUrl?: string): HtmlDocument {
    let base = baseUrl ? resolve(baseUrl, undefined) : undefined;
    const root = new Element(parse(withoutBom(text, 'The HTML'), PARSING), {
      absolute: (url) => resolve(url, base) ?? '',
      elements: new WeakMap(),
    });
    base = root.selectFirst('base[href]')?.absUrl('href') || base;
    return Object.assign(root, {
      title: () => root.selectFirst('head > title')?.text() ?? '',
      head: () => root.selectFirst('head'),
      body: () => root.selectFirst('body'),
    });
  }

  return { html };
}
