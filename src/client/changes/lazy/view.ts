// The entry of diff-view.js: what the page needs of the library, once it shows a diff.
export { Decoration, Diff, getChangeKey, Hunk } from 'react-diff-view'
