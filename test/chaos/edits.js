/** How many owners the table knows of each colour: more than the objects and the rival use up. */
const OWNERS = 500;

const swaps = Array.from({ length: OWNERS }, (_, n) => `now,red-${n},blue-${n}\nnow,blue-${n},red-${n}\n`);
const swapped = (owner) => owner.replace(/red|blue/, (colour) => (colour === 'red' ? 'blue' : 'red'));

export const isSelected = ({ wave }) => wave === 'now';

/** Edits whose result still matches, so that a second application shows. `writes` gives the keys that each sets. */
export const edits = [
  {
    name: 'an append by flags',
    args: 'cm --match wave=now --replace owner=/$/-moved/',
    writes: ({ owner }) => ({ owner: `${owner}-moved` }),
  },
  {
    name: 'a swap by a table',
    args: 'cm --table edit.csv',
    file: ['edit.csv', `match wave,match owner,owner\n${swaps.join('')}`],
    writes: ({ owner }) => ({ owner: swapped(owner) }),
  },
  {
    name: 'a copy and an append by rules',
    args: '--rules edit.json',
    file: [
      'edit.json',
      {
        rules: [
          { types: 'cm', match: 'wave=now', copy: 'owner=former', overwrite: true },
          { types: 'cm', match: 'wave=now', replace: 'owner=/$/-moved/' },
        ],
      },
    ],
    writes: ({ owner }) => ({ former: owner, owner: `${owner}-moved` }),
  },
];
