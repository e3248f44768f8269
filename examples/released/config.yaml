# The authors' own pretrained models, fine-tuned here. Nothing is pretrained and no dump is downloaded:
#
#   snakemake --cores 4 --configfile examples/released/config.yaml
#
# In place of {hub: NAME}, {local: FOLDER} names a model on disk. Of the 25 names, 15 follow the pattern of the
# other ten and are unconfirmed; docs/paper.md says which.

notice: "Pretrained by the paper's authors."

catalog:
  models:
    monomodel-monotok:
      released:
        ar: {hub: hgiyt/ar-monomodel-monotok, lowercase: false}
        fi: {hub: hgiyt/fi-monomodel-monotok, lowercase: false}
        id: {hub: hgiyt/id-monomodel-monotok, lowercase: false}
        ko: {hub: hgiyt/ko-monomodel-monotok, lowercase: false}
        tr: {hub: hgiyt/tr-monomodel-monotok, lowercase: false}
    monomodel-mberttok:
      released:
        ar: {hub: hgiyt/ar-monomodel-mberttok, lowercase: false}
        fi: {hub: hgiyt/fi-monomodel-mberttok, lowercase: false}
        id: {hub: hgiyt/id-monomodel-mberttok, lowercase: false}
        ko: {hub: hgiyt/ko-monomodel-mberttok, lowercase: false}
        tr: {hub: hgiyt/tr-monomodel-mberttok, lowercase: false}
    mbertmodel-monotok:
      released:
        ar: {hub: hgiyt/ar-mbertmodel-monotok, lowercase: false}
        fi: {hub: hgiyt/fi-mbertmodel-monotok, lowercase: false}
        id: {hub: hgiyt/id-mbertmodel-monotok, lowercase: false}
        ko: {hub: hgiyt/ko-mbertmodel-monotok, lowercase: false}
        tr: {hub: hgiyt/tr-mbertmodel-monotok, lowercase: false}
    mbertmodel-mberttok:
      released:
        ar: {hub: hgiyt/ar-mbertmodel-mberttok, lowercase: false}
        fi: {hub: hgiyt/fi-mbertmodel-mberttok, lowercase: false}
        id: {hub: hgiyt/id-mbertmodel-mberttok, lowercase: false}
        ko: {hub: hgiyt/ko-mbertmodel-mberttok, lowercase: false}
        tr: {hub: hgiyt/tr-mbertmodel-mberttok, lowercase: false}
    adapter-task-lang-monotok:
      released:
        ar: {hub: hgiyt/ar-mbertmodel-monotok-adapter, lowercase: false}
        fi: {hub: hgiyt/fi-mbertmodel-monotok-adapter, lowercase: false}
        id: {hub: hgiyt/id-mbertmodel-monotok-adapter, lowercase: false}
        ko: {hub: hgiyt/ko-mbertmodel-monotok-adapter, lowercase: false}
        tr: {hub: hgiyt/tr-mbertmodel-monotok-adapter, lowercase: false}
