import { parseXml, XmlElement as Element, XmlText } from '@rgrove/parse-xml';
import type { Parsers, XmlElement } from '#shared/guest-api.ts';
import { withoutBom } from '../arguments.ts';

export function create(): Pick<Parsers, 'xml'> {
  return {
    // The parser reads no DTD, so an entity can neither name a file nor multiply.
    xml(text) {
      const { root } = parseXml(withoutBom(text, 'The XML').trimStart());
      if (!root) throw new SyntaxError('The XML has no root element');
      return plain(root);
    },
  };
}

function plain({ name, attributes, children }: Element): XmlElement {
  return {
    tag: name,
    attrs: { ...attributes },
    text: children
      .map((child) => (child instanceof XmlText ? child.text : ''))
      .join('')
      .trim(),
    children: children.filter((child) => child instanceof Element).map(plain),
  };
}
