// Node and the window both have URL, but shared code is checked against the types of neither.
declare class URL {
  static parse(text: string): URL | null;
  static canParse(text: string): boolean;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  hash: string;
}
