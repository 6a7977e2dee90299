# The paper's protocol: TPE over the spaces in conf/model/, scored by cross-validation.
method: search
