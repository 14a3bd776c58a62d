import picomatch from 'picomatch/posix.js';

export type Globs = { matcher: (glob: string) => (path: string) => boolean };

export function create(): Globs {
  return {
    // A glob with no slash is about the name, at any depth.
    matcher: (glob) => picomatch(glob, { dot: true, basename: !glob.includes('/') }),
  };
}
