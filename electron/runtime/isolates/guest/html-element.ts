import { is, selectAll, selectOne } from 'css-select';
import {
  isTag,
  isText,
  type AnyNode,
  type ChildNode,
  type Element as Tag,
  type ParentNode,
} from 'domhandler';
import * as dom from 'domutils';
import { parseFragment, serialize, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import type { HtmlElement } from '#shared/guest-api.ts';
import { Elements } from './html-elements.ts';
import { oneLine, textWithin } from './html-text.ts';

/** With scripts off, what is in a noscript element is markup and not text. */
export const PARSING = { treeAdapter: adapter, scriptingEnabled: false };

interface Page {
  /** '' if it cannot be made absolute. */
  absolute(url: string): string;
  /** So that one node is always the same object. */
  elements: WeakMap<ParentNode, HtmlElement>;
}

export class Element implements HtmlElement {
  readonly #node: ParentNode;
  readonly #page: Page;

  constructor(node: ParentNode, page: Page) {
    this.#node = node;
    this.#page = page;
    page.elements.set(node, this);
  }

  select(selector: string): Elements {
    const below = selectAll<AnyNode, Tag>(selector, this.#node, { relativeSelector: isRelative(selector) });
    return Elements.holding([...(this.is(selector) ? [this] : []), ...below.map((tag) => this.#wrap(tag))]);
  }

  selectFirst(selector: string): HtmlElement | null {
    if (this.is(selector)) return this;
    return this.#wrapAny(
      selectOne<AnyNode, Tag>(selector, this.#node, { relativeSelector: isRelative(selector) }),
    );
  }

  is(selector: string): boolean {
    return isTag(this.#node) && !isRelative(selector) && is<AnyNode, Tag>(this.#node, selector);
  }

  text(): string {
    return oneLine(textWithin(this.#node, ' '));
  }

  ownText(): string {
    return oneLine(this.data());
  }

  wholeText(): string {
    return textWithin(this.#node, '');
  }

  data(): string {
    return this.#node.children.map((child) => (isText(child) ? child.data : '')).join('');
  }

  attr(name: string): string {
    return name.startsWith('abs:') ? this.absUrl(name.slice(4)) : (this.#attribute(name) ?? '');
  }

  hasAttr(name: string): boolean {
    return name.startsWith('abs:') ? this.attr(name) !== '' : this.#attribute(name) !== undefined;
  }

  absUrl(name: string): string {
    const url = this.#attribute(name);
    return url === undefined ? '' : this.#page.absolute(url);
  }

  id(): string {
    return this.attr('id');
  }

  className(): string {
    return this.attr('class').trim();
  }

  hasClass(name: string): boolean {
    return this.className().split(/\s+/).includes(name);
  }

  tagName(): string {
    return isTag(this.#node) ? this.#node.name : '#root';
  }

  html(): string {
    return serialize(this.#node, PARSING);
  }

  outerHtml(): string {
    return isTag(this.#node) ? serializeOuter(this.#node, PARSING) : this.html();
  }

  parent(): HtmlElement | null {
    return this.#wrapAny(this.#node.parent);
  }

  children(): Elements {
    return Elements.holding(this.#node.children.filter(isTag).map((tag) => this.#wrap(tag)));
  }

  contents(): (HtmlElement | string)[] {
    return this.#node.children.flatMap<HtmlElement | string>((child) =>
      isTag(child) ? [this.#wrap(child)] : isText(child) ? [child.data] : [],
    );
  }

  nextElementSibling(): HtmlElement | null {
    return this.#wrapAny(dom.nextElementSibling(this.#node));
  }

  previousElementSibling(): HtmlElement | null {
    return this.#wrapAny(dom.prevElementSibling(this.#node));
  }

  remove(): void {
    dom.removeElement(this.#node);
  }

  append(html: string): this {
    for (const node of nodesOf(html)) dom.appendChild(this.#node, node);
    return this;
  }

  prepend(html: string): this {
    for (const node of nodesOf(html).toReversed()) dom.prependChild(this.#node, node);
    return this;
  }

  before(html: string): this {
    for (const node of nodesOf(html)) dom.prepend(this.#node, node);
    return this;
  }

  after(html: string): this {
    for (const node of nodesOf(html).toReversed()) dom.append(this.#node, node);
    return this;
  }

  toString(): string {
    return this.outerHtml();
  }

  toJSON(): string {
    return this.outerHtml();
  }

  #attribute(name: string): string | undefined {
    return isTag(this.#node)
      ? (this.#node.attribs[name] ?? this.#node.attribs[name.toLowerCase()])
      : undefined;
  }

  #wrap(node: ParentNode): HtmlElement {
    return this.#page.elements.get(node) ?? new Element(node, this.#page);
  }

  #wrapAny(node: ParentNode | null): HtmlElement | null {
    return node && this.#wrap(node);
  }
}

function isRelative(selector: string): boolean {
  return /^\s*(?:[>+~]|:scope)/.test(selector);
}

function nodesOf(html: string): ChildNode[] {
  return [...parseFragment(html, PARSING).children];
}
