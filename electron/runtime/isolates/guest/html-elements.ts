import type { HtmlElement, HtmlElements } from '#shared/guest-api.ts';

/** An array that also answers to the names of jsoup's Elements, which Spring AI Playground's tools use. */
export class Elements extends Array<HtmlElement> implements HtmlElements {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  static holding(elements: Iterable<HtmlElement>): Elements {
    const list = new Elements();
    for (const element of elements) list.push(element);
    return list;
  }

  size(): number {
    return this.length;
  }

  isEmpty(): boolean {
    return this.length === 0;
  }

  get(index: number): HtmlElement {
    const element = this[index];
    if (!element) throw new RangeError(`There is no element ${index} among ${this.length}`);
    return element;
  }

  first(): HtmlElement | null {
    return this[0] ?? null;
  }

  last(): HtmlElement | null {
    return this.at(-1) ?? null;
  }

  select(selector: string): Elements {
    return Elements.holding(new Set(this.flatMap((element) => element.select(selector))));
  }

  text(): string {
    return this.eachText().join(' ');
  }

  eachText(): string[] {
    return this.map((element) => element.text()).filter((text) => text !== '');
  }

  attr(name: string): string {
    return this.find((element) => element.hasAttr(name))?.attr(name) ?? '';
  }

  eachAttr(name: string): string[] {
    return this.filter((element) => element.hasAttr(name)).map((element) => element.attr(name));
  }

  html(): string {
    return this.map((element) => element.html()).join('\n');
  }

  outerHtml(): string {
    return this.map((element) => element.outerHtml()).join('\n');
  }

  remove(): this {
    for (const element of this) element.remove();
    return this;
  }
}
